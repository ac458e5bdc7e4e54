"""What several families of estimators share: calendars, checks of frames, and splines."""
