from repobrain.cli.main import main

main()
