"""Enforce ODCS data contracts with dbt.

The public interface is the command line. Every module in this package is private and may change.
"""

__version__ = "0.2.0"
__all__ = ["__version__"]
