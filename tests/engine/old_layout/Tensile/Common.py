from joblib import Parallel, delayed

globalParameters = {"CurrentISA": (0, 0, 0)}
validParameters = {"DepthU": [16, 32, 64, 128, 256]}


def mapped(function, items):
    return Parallel(n_jobs=2)(delayed(function)(item) for item in items)


def printExit(why):
    print(f"Tensile::FATAL: {why}")
    raise SystemExit(-1)
