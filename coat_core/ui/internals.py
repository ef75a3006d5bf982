"""The parts of Streamlit that it does not promise to keep. Without one of them, the dashboard loses only a nicety."""

import contextlib
from typing import Any

import streamlit as st


def came_by_history() -> bool:
    """Whether the browser's Back or Forward began this run. If that is unknown, they act as a link does."""
    return bool(getattr(_this_run(), "is_history_navigation", False))


def release_upload(file_id: str) -> None:
    """Drop Streamlit's own hold on an uploaded file, which otherwise lasts as long as the session."""
    with contextlib.suppress(AttributeError, TypeError):
        run = _this_run()
        run.uploaded_file_mgr.remove_file(run.session_id, file_id)


def _this_run() -> Any:
    with contextlib.suppress(AttributeError):
        return st.runtime.scriptrunner.get_script_run_ctx()
