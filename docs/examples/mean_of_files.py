"""The mean over time of one variable in many files, computed by a dask.distributed cluster.

Usage: mean_of_files.py SCHEDULER VARIABLE OUT FILE...
Start each worker with: dask worker SCHEDULER --preload h5press
"""

import sys

import distributed
import xarray as xr

import h5press


def main(scheduler: str, variable: str, out: str, *paths: str) -> None:
    with distributed.Client(scheduler), xr.open_mfdataset(paths, parallel=True) as ds:
        mean = ds[[variable]].mean("time").compute()
    mean.to_netcdf(out, engine="h5netcdf", encoding=h5press.encoding(mean))


if __name__ == "__main__":
    main(*sys.argv[1:])
