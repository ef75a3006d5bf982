"""AppTest runs a script, and the dashboard is a function."""

import streamlit as st

from app import main

st.session_state["python"] = True  # AppTest cannot open the expander that holds a page's Python.
main()
