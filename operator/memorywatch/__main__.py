from memorywatch.cli import main

main(prog_name="memorywatch")
