from mixboost.cli.main import main

main()
