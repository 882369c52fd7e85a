from nirhist.cli import main

main()
