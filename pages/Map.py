"""What lies near what, in the vectors of a run?"""

import streamlit as st

from explorer.actions import maps
from explorer.data.links import link_index
from explorer.maps.sheets import colourings, sheet_of
from explorer.ui import selection
from explorer.ui.map import controls, panels
from explorer.ui.map.chart import show_map
from explorer.ui.picker import pick_node
from explorer.ui.run_choice import choose_run, needs_data, wait_for_first
from explorer.ui.shell import page

with page("Map") as info:
    if not info.counts["ratings"] and not info.counts["facts"]:
        needs_data("This dataset has neither facts nor ratings to learn vectors from.")
    controls.take_gesture()
    with st.sidebar:
        if picked := pick_node(info, "Find", key="map-search"):
            controls.select(picked)
    default = maps.default_run(info) or wait_for_first(info, "embedding")
    run = choose_run(info, "Vectors", "vectors", maps.mappable(info), default)

    chart, beside = st.columns([5, 2], gap="medium")
    modes = {"near": "Nearest"}
    modes |= {"arrow": "h + r"} if run.request.is_embedding else {}
    modes |= {"user": info.ontology.user.one.capitalize()} if info.counts["ratings"] else {}
    mode = selection.choose(
        beside.segmented_control, "Beside", "beside", modes, required=True, label_visibility="collapsed"
    )
    node, group = selection.recall("node"), controls.selected_group()
    of_items = all(key.startswith(f"{info.ontology.item.label}:") for key in group or filter(None, [node]))
    view = controls.choose_view(info, run, everything=mode == "arrow" or (mode == "near" and not of_items))
    picture = maps.picture_of(info, view)
    dataset = picture.space.dataset
    node = node if node in link_index(dataset).row_of else None
    colours = {name: name.capitalize() for name in colourings(dataset)}
    sheet = sheet_of(
        picture,
        selection.choose(st.sidebar.selectbox, "Colour by", "colour", colours, "kind" if view.everything else None),
    )
    st.sidebar.download_button(
        "For TensorBoard's projector",
        picture.space.as_projector_files,
        "vectors.zip",
        on_click="ignore",
        icon=":material/download:",
    )

    with beside:
        if group:
            overlay = panels.group(info, picture, group)
        elif mode == "near":
            overlay = panels.neighbours(picture, node, everything=view.everything)
        elif mode == "arrow":
            overlay = panels.translation(info, picture, node)
        else:
            overlay = panels.users_taste(info, picture)
    with chart:
        show_map(sheet, info.ontology, overlay)
        controls.status(info, view, picture)
