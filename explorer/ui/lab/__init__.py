"""The parts of the Train and Compare pages."""
