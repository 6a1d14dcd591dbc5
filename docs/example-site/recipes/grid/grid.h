#pragma once

static inline double grid_spacing(int cells) {
    return 1.0 / cells;
}
