"""An adapter in front of a server: it runs the command that it is given, and passes its lines on late."""

import subprocess
import sys
import time

for line in subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE, text=True).stdout:
    if '"receipt"' in line:
        time.sleep(0.2)
    sys.stdout.write(line)
    sys.stdout.flush()
