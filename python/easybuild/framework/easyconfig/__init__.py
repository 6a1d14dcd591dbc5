# The kinds of parameter.
MANDATORY, CUSTOM, BUILD, OTHER = "mandatory", "easyblock-specific", "build", "other"
