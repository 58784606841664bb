"""Word alignment that learns online: two hidden Markov models trained to agree."""
