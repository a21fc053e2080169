# The environment for Binder, whose repo2docker does not accept Python 3.15. It is untested.
# postBuild installs metricsteps and its libraries.
name: metricsteps
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pip
