from likeltd.cli import run

run()
