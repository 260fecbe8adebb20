# For models that bring their own fit.
name: none
