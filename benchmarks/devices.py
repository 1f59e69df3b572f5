"""Every model, or the named ones, at its defaults on MovieLens 1M: on a CUDA device and on two CPU threads."""

import sys
from dataclasses import replace

from benchmarks.common import print_table
from benchmarks.recommenders import embedding, movielens, split_of
from models.backend import torch
from models.context import Context
from models.evaluation.splits import split_facts
from models.experiment import EmbeddingResult, RecommenderResult, run_embedding, run_recommender
from models.registry import MODELS, model_info
from models.settings import Settings

CPU_THREADS = 2


def run(name: str, settings: Settings, device: str) -> EmbeddingResult | RecommenderResult:
    about, data, context = model_info(name), movielens(), Context(device=device)
    if about.is_embedding:
        return run_embedding(name, settings, data.facts, split_facts(data.facts, 0), context, refit=False)
    if needed := about.load().embedding_needed(settings):
        data = replace(data, vectors=embedding(*needed)[0])
    return run_recommender(name, settings, data, split_of("recbole"), context)


def compare(name: str) -> list[object]:
    about = model_info(name)
    settings, metric = about.settings(), "mrr" if about.is_embedding else "ndcg@10"
    # CUDA loads each kernel on first use, which is no part of training.
    run(name, settings.model_copy(update={"epochs": 1} if hasattr(settings, "epochs") else {}), "cuda")
    cpu, cuda = (run(name, settings, device) for device in ("cpu", "cuda"))
    low, high = cpu.test.intervals[metric]
    accuracy = [f"{cpu.test.metrics[metric]:.4f} ± {(high - low) / 2:.4f}", f"{cuda.test.metrics[metric]:.4f}"]
    return [name, *accuracy, *(each.seconds[stage] for stage in ("train", "evaluate") for each in (cpu, cuda))]


def main() -> None:
    if not torch.cuda.is_available():
        print("There is no CUDA device here, so there is nothing to compare with the CPU.")
        return
    torch.set_num_threads(CPU_THREADS)
    print_table(
        f"{torch.cuda.get_device_name()} and {CPU_THREADS} CPU threads, torch {torch.__version__}: "
        "test NDCG@10 under the recbole protocol, or an embedding's filtered MRR",
        ["Model", "CPU", "CUDA", "Train, CPU s", "Train, CUDA s", "Evaluate, CPU s", "Evaluate, CUDA s"],
        [compare(name) for name in sys.argv[1:] or MODELS],
    )


if __name__ == "__main__":
    main()
