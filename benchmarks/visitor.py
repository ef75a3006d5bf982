"""A visitor without a browser: it speaks Streamlit's WebSocket protocol to a server on this machine."""

import asyncio
import json
import re
from html import unescape
from typing import Any

import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.Common_pb2 import FileURLsRequest
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from streamlit.proto.WidgetStates_pb2 import WidgetState
from websockets.asyncio.client import ClientConnection, connect

_ANSWER_SECONDS = 120


class Visitor:
    def __init__(self, address: str, page: str = "") -> None:
        self.address, self.page = address, page
        self.widgets: dict[str, tuple[Any, str]] = {}  # By label: the widget, and the fragment that holds it.
        self.finding, self.faults = "", 0
        self._states: dict[str, WidgetState] = {}
        self._session = self._page_hash = ""
        self._socket: ClientConnection

    async def __aenter__(self) -> "Visitor":
        stream = self.address.replace("http", "ws") + "/_stcore/stream"
        self._socket = await connect(stream, max_size=None, proxy=None, open_timeout=_ANSWER_SECONDS)
        await self.ask()
        await self.answer()
        return self

    async def __aexit__(self, *details: object) -> None:
        await self._socket.close()

    async def ask(self, label: str | None = None, **value: Any) -> None:
        """Change one widget and ask for a rerun, as the browser does."""
        message = BackMsg()
        rerun = message.rerun_script
        rerun.page_name, rerun.page_script_hash = self.page, self._page_hash
        if label:
            widget, rerun.fragment_id = self.widgets[label]
            self._states[label] = WidgetState(id=widget.id, **value)
        rerun.widget_states.widgets.extend(self._states.values())
        await self._socket.send(message.SerializeToString())

    async def answer(self) -> None:
        """Read the page until its script has finished."""
        while True:
            message = await self._next("script_finished")
            if message.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                return

    async def upload(self, name: str, content: bytes) -> None:
        request = BackMsg(
            file_urls_request=FileURLsRequest(request_id=name, file_names=[name], session_id=self._session)
        )
        await self._socket.send(request.SerializeToString())
        urls = (await self._next("file_urls_response")).file_urls_response.file_urls[0]
        await asyncio.to_thread(self._put, urls.upload_url, name, content)
        file = {"name": name, "size": len(content), "file_id": urls.file_id, "file_urls": urls}
        self._states.clear()
        uploader = [label for label in self.widgets if "upload" in label.lower()][-1]
        await self.ask(uploader, file_uploader_state_value={"uploaded_file_info": [file]})

    def _put(self, path: str, name: str, content: bytes) -> None:
        with requests.Session() as http:
            http.trust_env = False  # No proxy: the server is on this machine.
            token = http.get(f"{self.address}/_stcore/health").cookies["_streamlit_xsrf"] or ""
            http.put(
                self.address + path, files={"file": (name, content)}, headers={"X-Xsrftoken": token}
            ).raise_for_status()

    async def _next(self, kind: str) -> ForwardMsg:
        while True:
            message = ForwardMsg.FromString(await asyncio.wait_for(self._socket.recv(decode=False), _ANSWER_SECONDS))
            if message.HasField("new_session"):
                self._session = message.new_session.initialize.session_id or self._session
            elif message.HasField("navigation"):
                self._page_hash = message.navigation.page_script_hash
            elif message.delta.HasField("new_element"):
                self._read(message.delta.new_element, message.delta.fragment_id)
            elif (fold := message.delta.add_block.expandable).id:
                self.widgets[fold.label] = fold, message.delta.fragment_id
            if message.WhichOneof("type") == kind:
                return message

    def _read(self, element: Any, fragment: str) -> None:
        kind = element.WhichOneof("type")
        if kind in ("slider", "checkbox", "file_uploader"):
            self.widgets[getattr(element, kind).label] = getattr(element, kind), fragment
        elif kind == "bidi_component":  # The lab's chart, which holds the scale's slider.
            self.widgets[json.loads(element.bidi_component.json)["label"]] = element.bidi_component, fragment
        self.faults += kind == "exception" or '<p class="coat-alert coat-error"' in element.html.body
        if found := re.search(r'<p class="coat-finding">(.*?)</p>', element.html.body):
            self.finding = unescape(found[1])
