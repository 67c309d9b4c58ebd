"""The checks that users run on an installed wheel: `likeltd verify`."""
