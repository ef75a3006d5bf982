"""The CoAT paper's prediction: the inversions that a new case would add with each outcome."""
