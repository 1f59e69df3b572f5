"""A map of MovieLens 1M's films against a default UMAP, both warm, and a lasso on the map of all its entities."""

import warnings
from collections.abc import Callable

import numpy as np
from playwright.sync_api import expect
from sklearn.manifold import trustworthiness

from benchmarks import workspaces
from benchmarks.clocks import clocked, frame_time
from benchmarks.common import print_table, timed
from explorer.actions import maps
from explorer.maps import geometry, layout
from explorer.maps.spaces import space_of
from explorer.runs.run import Request
from explorer.runs.training import embedding_request, train_or_reuse
from tests.browser import driving
from tests.support import running_app


def best_of_three(work: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    """The first call also compiles."""
    points, seconds = min((timed(work) for _ in range(3)), key=lambda outcome: outcome[1])
    return seconds, points


def main() -> None:
    home = workspaces.enter("ml-1m")
    info, recommender = workspaces.dataset("ml-1m"), Request.of("kg-bpr")
    embedding, rows = train_or_reuse(info, embedding_request(info, recommender)), []
    for run in (embedding, train_or_reuse(info, recommender)):
        space = space_of(info, run)
        vectors = space.vectors[space.rows_to_map(everything=False)]
        ours = best_of_three(lambda: layout.umap_layout(geometry.directions(vectors), 2, 15, 0.1))  # noqa: B023
        import umap

        # The same unit vectors, so that both aim at the same neighbours.
        units = geometry.directions(vectors)
        with warnings.catch_warnings(action="ignore"):
            theirs = best_of_three(lambda: umap.UMAP().fit_transform(units))  # noqa: B023
        trust = [trustworthiness(units, points, n_neighbors=10) for _, points in (ours, theirs)]
        rows.append([run.request.model, len(units), ours[0], theirs[0], theirs[0] / ours[0], *trust])
    columns = ["Vectors", "Films", "Ours, s", "Default UMAP, s", "Ratio", "Our trustworthiness", "Its trustworthiness"]
    print_table("A map of MovieLens 1M's films", columns, rows)

    view = maps.View(embedding.id, everything=True)
    seconds, points = timed(lambda: maps.make(info, view))[1], len(maps.picture_of(info, view).rows)
    with driving.chromium() as browser, running_app(home) as url:
        tab = driving.new_tab(browser)
        tab.goto(f"{url}/Map?dataset=ml-1m&vectors={embedding.id}&scope=all")
        expect(tab.get_by_text("UMAP of")).to_be_visible()
        tab.wait_for_timeout(5000)
        answered = clocked(tab, lambda: driving.lasso(tab, 0.15), "/\\d selected/.test(document.body.textContent)")
        frame = frame_time(tab, lambda: driving.lasso(tab, 0.2))
    print(
        f"\nAll {points:,} entities are laid out in {seconds:.0f} s. During a lasso, without a GPU, a frame takes "
        f"{frame:.0f} ms, and the lasso's contents are listed {answered:.0f} ms after letting go."
    )


if __name__ == "__main__":
    main()
