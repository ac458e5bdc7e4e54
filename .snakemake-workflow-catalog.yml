usage:
  mandatory-flags:
    desc: Install the package first (pip install .), since the Snakefile imports it.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
