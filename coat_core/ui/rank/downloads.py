"""What a visitor takes home from Rank: the current measure, its model, and the report."""

from functools import partial

from coat_core.analysis.advice.result import Advice
from coat_core.analysis.ranking.ranking import rank_cases
from coat_core.measures.file.storage import measure_json
from coat_core.model.file import holds_rows, model_bytes
from coat_core.ui import state
from coat_core.ui.design.judging import score_sentence
from coat_core.ui.layout import controls, download
from coat_core.ui.measures import ADVISED, current_model
from coat_core.ui.selection import Data
from coat_core.ui.text import aside


def download_buttons(data: Data, advice: Advice | None) -> None:
    model = current_model(data)
    is_advised = model.measure.name == ADVISED

    is_picked = model.measure.name == state.current_choices().measure
    sentence = score_sentence(data, model, model.measure.words)

    def report() -> bytes:
        from coat_core.figures.report import PickedModel, report_html  # The first page must not wait for these.

        picked = PickedModel(model.estimator, sentence) if is_picked else None
        return report_html(data.table, data.cases, rank_cases(data.cases), advice, picked).encode(errors="replace")

    with controls("downloads", gap="xsmall"):
        with controls("download-buttons", horizontal=True):
            about = "For `coat predict MODEL NEW` and `load_model`. It answers new rows as Similar cases does."
            write = partial(model_bytes, model.estimator)
            download("Download the model", data.file_name("model.coat"), write, help=about, type="primary")
            about = "A small file for `--measure` in the commands, and for `load_measure`."
            name = "advised.json" if is_advised else "measure.json"
            download("Download the measure", name, partial(measure_json, model.estimator.measure_), help=about)
            about = "One HTML file that opens offline. It takes a few seconds to write."
            download("Download a report", data.file_name("report.html"), report, help=about)
        aside(f"The model's file {holds_rows(model.estimator)}")
