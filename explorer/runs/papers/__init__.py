"""The experiments of the KG-BPR and KG-NN paper, run again."""
