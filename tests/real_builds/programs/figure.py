"""Solves three small problems with scipy, checks the results, and draws them into the file that is its argument."""

import os
import sys
from pathlib import Path

import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import scipy
from scipy import integrate, linalg, optimize, special

for package, root in ((np, "SCIPYMINBUNDLE"), (scipy, "SCIPYMINBUNDLE"), (mpl, "MATPLOTLIB")):
    assert package.__file__.startswith(os.environ[f"EBROOT{root}"]), package.__file__
assert os.environ["EBROOTFREETYPE"] in Path("/proc/self/maps").read_text()

figure, (left, middle, right) = plt.subplots(1, 3, figsize=(12, 4), layout="constrained")
figure.suptitle(f"numpy {np.__version__}, scipy {scipy.__version__}, matplotlib {mpl.__version__}")

times = np.linspace(0, 20, 80)
position = integrate.solve_ivp(lambda _, y: [y[1], -0.3 * y[1] - y[0]], (0, 20), [1, -0.15], t_eval=times, rtol=1e-8).y[
    0
]


def damped(time, decay, frequency):
    return np.exp(-decay * time) * np.cos(frequency * time)


fitted, _ = optimize.curve_fit(damped, times, position, p0=(0.1, 1))
np.testing.assert_allclose(fitted, (0.15, np.sqrt(1 - 0.15**2)), rtol=1e-4)
left.plot(times, position, ".", label="solve_ivp")
left.plot(times, damped(times, *fitted), label=rf"curve_fit: $\gamma = {fitted[0]:.3f}$")
left.set(title="A damped oscillator", xlabel="$t$")
left.legend()

x, step = np.linspace(-6, 6, 300, retstep=True)
kinetic = (np.eye(x.size) - (np.eye(x.size, k=1) + np.eye(x.size, k=-1)) / 2) / step**2
energies, states = linalg.eigh(kinetic + np.diag(x**2 / 2), subset_by_index=(0, 3))
np.testing.assert_allclose(energies, (0.5, 1.5, 2.5, 3.5), rtol=1e-3)
middle.plot(x, energies + 3 * states)
middle.set(title="Eigenstates from LAPACK", xlabel="$x$", ylabel="energy")

across, up = np.meshgrid(x, x)
figure.colorbar(
    right.contourf(across, up, special.jv(2, np.hypot(across, up)) * np.cos(2 * np.arctan2(up, across)), 12)
)
right.set(title=r"$J_2(r)\,\cos 2\varphi$")

figure.savefig(sys.argv[1], dpi=90)
assert plt.imread(sys.argv[1]).std() > 0.1
