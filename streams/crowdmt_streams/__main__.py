from crowdmt_streams.cli.main import main

main()
