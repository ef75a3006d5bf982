"""Install the project as a user would, away from the checkout, and try its main commands and every page.

python .ci/try_wheel.py            builds a wheel and installs that
python .ci/try_wheel.py git+URL    installs from a git URL
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from benchmarks.serving import chromium, serve, settle  # noqa: E402


def install(folder: Path, source: str | None) -> Path:
    venv.create(folder / "venv", with_pip=True)
    pip = [str(folder / "venv/bin/python"), "-m", "pip", "--quiet"]
    if source is None:
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
        source = str(next(folder.glob("*.whl")))
    subprocess.run([*pip, "install", source], check=True)
    return folder / "venv/bin/coat"


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        coat = install(Path(name), sys.argv[1] if sys.argv[1:] else None)
        os.chdir(name)
        Path("table.csv").write_text("size,label\n1,a\n2,a\n8,b\n9,b\n")
        ranked = subprocess.check_output([coat, "rank", "table.csv", "--target", "label", "--format", "json"])
        assert json.loads(ranked)["measures"][0]["gamma"] == 0
        Path("longer.csv").write_text("size,label\n" + "".join(f"{size},{'ab'[size > 20]}\n" for size in range(40)))
        advise = [coat, "advise", "longer.csv", "--target", "label", "--save-model", "model.coat", "--format", "json"]
        assert json.loads(subprocess.check_output(advise))["found"]
        Path("new.csv").write_text("size\n3\n37\n")
        predicted = subprocess.check_output([coat, "predict", "model.coat", "new.csv"], encoding="utf-8")
        assert [row["predicted label"] for row in csv.DictReader(predicted.splitlines())] == ["a", "b"]
        with serve([str(coat), "app", "--no-browser", "--port"], Path(name)) as server, chromium() as browser:
            page = browser.new_page()
            page.set_default_timeout(120_000)
            for path in ["", *(script.stem for script in (ROOT / "pages").glob("*.py") if script.stem != "rank")]:
                page.goto(f"{server.address}/{path}")
                settle(page)
                assert page.locator(".coat-finding").count() and not page.locator(".coat-error").count(), path
        os.chdir(ROOT)
    print("Installed away from the checkout, coat rank, advise, predict and app work.")


if __name__ == "__main__":
    main()
