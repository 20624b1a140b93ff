from .custom_kernels import custom_kernel_name

__all__ = ["custom_kernel_name"]
