"""The tests' own tools."""

import sys

from harness import running, wait_for_plateau


def test_a_pause_in_which_a_process_works_is_no_plateau(tmp_path):
    count = tmp_path / "count"
    count.write_text(".")
    script = f"""import time
while time.process_time() < 2.5: pass
print(end=".", file=open({str(count)!r}, "a"), flush=True)
time.sleep(600)"""
    with running([sys.executable, "-c", script]):
        assert wait_for_plateau(lambda: count.stat().st_size) == 2
