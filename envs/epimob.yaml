# The environment that the rules name. epimob.post-deploy.sh adds the pinned packages and epimob itself.
channels: [conda-forge]
dependencies: [python=3.14, pip]
