from .model.problem import Problem

__all__ = ["Problem"]
