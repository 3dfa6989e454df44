class Total:
    """It's never run."""
