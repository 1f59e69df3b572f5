"""What goes wrong when a model is given something that it cannot work with."""


class ModelError(Exception):
    """A setting, data or a job size that cannot work. The message is one line and says what to change."""
