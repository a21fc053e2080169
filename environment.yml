# In this directory: conda env create -f environment.yml
name: metricsteps
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.15
  - pip
  - pip: # conda-forge has not built every library for this Python, and PyPI has
      - -r requirements.txt
