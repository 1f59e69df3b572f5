import streamlit as st

from explorer.ui.shell import page

with page("Paths") as info:
    st.title("Paths")
