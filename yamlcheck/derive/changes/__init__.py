"""What upstream changed after July 2026."""

from .kernel_name import custom_kernel_name

__all__ = ["custom_kernel_name"]
