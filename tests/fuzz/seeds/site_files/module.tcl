#%Module
set root /apps/a/1
module load b/2 "c/3"
module use /apps/level
