import streamlit as st

from explorer.ui.shell import page

with page("Graph") as info:
    st.title("Graph")
