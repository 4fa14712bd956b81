from copydesk_web.cli import main

main(prog_name="copydesk")
