# Lowest first: a folder includes only folders before it.
foreach(layer IN ITEMS sdk system document settings host needs recipe contents sources toolchain suites plugins store
                       cache lmod resolve bridge rules port plan report engine tree audit schedule forge cluster workflow
                       cli)
  add_subdirectory(${layer})
endforeach()

foreach(layer IN ITEMS suites cache bridge port forge cluster workflow cli)
  blocksmith_optimise_barely(blocksmith_${layer})
endforeach()
foreach(layer IN ITEMS settings host sources plugins store lmod plan engine tree audit schedule)
  blocksmith_optimise_lightly(blocksmith_${layer})
endforeach()
foreach(layer IN ITEMS sdk needs recipe resolve)
  blocksmith_optimise_fully(blocksmith_${layer})
endforeach()
