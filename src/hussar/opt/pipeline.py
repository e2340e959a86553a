from hussar.ir.function import Module


def optimise(module: Module, target: object) -> None:
    pass
