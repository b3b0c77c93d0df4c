"""Optional dependencies."""

import importlib


def require(extra: str, *modules: str) -> None:
    """Import `modules`, or say which extra provides them."""
    for module in modules:
        try:
            importlib.import_module(module)
        except ModuleNotFoundError as error:
            raise ModuleNotFoundError(
                f"{error}. Install sid-retrievers with its {extra!r} extra: in its checkout, "
                f'run pip install ".[{extra}]"',
                name=error.name,
            ) from error
