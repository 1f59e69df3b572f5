import streamlit as st

from explorer.ui.shell import page

with page("Data") as info:
    st.title("Data")
