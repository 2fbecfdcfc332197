from scripts.check_docs import broken_links, failure


def page(tmp_path, text):
    (path := tmp_path / "page.md").write_text(text)
    return path


def test_blocks_share_a_folder_with_the_data_and_do_not_install(tmp_path):
    text = (
        "```sh\npip install --no-such-flag\ncp data/lattice.txt a\n```\n"
        "```text\nfalse\n```\n"
        "```sh\ntest -s a\n```\n"
    )
    assert failure(page(tmp_path, text)) is None


def test_a_failure_early_in_a_pipeline_fails_the_page(tmp_path):
    assert "absent.csv" in failure(page(tmp_path, "```sh\ncat absent.csv | sort\ntrue\n```\n"))


def test_links_need_their_file_and_their_heading(tmp_path):
    text = "## Log Z, found\n[a](#log-z-found) [b](page.md) [c](page.md#lost) [d](lost.md)"
    assert broken_links(page(tmp_path, text)) == ["page.md#lost", "lost.md"]
