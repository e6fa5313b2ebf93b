"""What the long-running commands say as they go."""

import logging


def log_to_stderr(name: str, *, verbose: bool) -> None:
    logger = logging.getLogger(name)
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO if verbose else logging.WARNING)
    logger.propagate = False
