import streamlit as st

from explorer.ui.shell import page

with page("Cypher") as info:
    st.title("Cypher")
