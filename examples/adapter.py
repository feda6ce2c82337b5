"""A steerproof adapter in Python. Put your runtime in TinyAgent's place, and change Adapter to call it."""
import itertools
import json
import os
import queue
import sys
import threading
import traceback
import urllib.request

TOOL_PARAMETERS = {"type": "object", "properties": {"note": {"type": "string"}}, "required": ["note"]}


class TinyAgent:
    """A small runtime, so that this file works as it is."""

    def __init__(self, path, grant, model_url, run_tool):
        self.path, self.grant, self.model_url, self.run_tool = path, grant, model_url, run_tool
        self.lock, self.idle = threading.Lock(), threading.Event()
        self.idle.set()
        self.state = {"inbox": [], "messages": []}
        if os.path.exists(path):
            with open(path) as file:
                self.state = json.load(file)

    def save(self, **changes):
        with open(self.path + ".new", "w") as file:
            json.dump({**self.state, **changes}, file)
        os.replace(self.path + ".new", self.path)
        self.state.update(changes)

    def submit(self, text, is_steer):
        with self.lock:
            if not (is_steer or self.idle.is_set()):
                return False
            self.save(inbox=[*self.state["inbox"], {"role": "user", "content": text}])
            if self.idle.is_set():
                self.idle.clear()
                threading.Thread(target=self.run, daemon=True).start()
            return True

    def run(self):
        news = []
        while True:
            with self.lock:
                taken = self.state["inbox"]
                self.save(inbox=[], messages=[*self.state["messages"], *news, *taken])
                if self.state["messages"][-1]["role"] == "assistant":
                    return self.idle.set()
            news = [self.ask()]
            for call in news[0].get("tool_calls") or []:
                name, args = call["function"]["name"], call["function"]["arguments"]
                result = self.run_tool(call["id"], name, args) if name in self.grant["tools"] else "not allowed"
                news.append({"role": "tool", "tool_call_id": call["id"], "content": result})

    def ask(self):
        tools = [{"type": "function", "function": {"name": name, "parameters": TOOL_PARAMETERS}} for name in self.grant["tools"]]
        messages = [{"role": "system", "content": self.grant["role"]}, *self.state["messages"]]
        body = json.dumps({"model": self.grant["model"], "tools": tools, "messages": messages})
        try:
            with urllib.request.urlopen(self.model_url + "/chat/completions", body.encode()) as response:
                return json.load(response)["choices"][0]["message"]
        except Exception:
            return {"role": "assistant", "content": "The model failed."}


DESCRIPTION = {
    "name": "my-runtime",
    "version": "0.0.0",
    # What the runtime can do, and what this adapter lets steerproof see.
    "traits": {
        "kinds": ["prompt", "steer"], "steer": "live", "ids": False, "offers": False,
        "interrupts": False, "resumes": False, "shows": ["client", "model", "tool"],
    },
    # Rules or profiles that must hold. All others are judged too, and do not fail the run.
    "claims": [{"rule": "core"}],
}


class Adapter:
    """Made at each start of the runtime. After a crash, data_dir holds what was left there."""

    def __init__(self, data_dir, model_url):
        self.data_dir, self.model_url, self.agents = data_dir, model_url, {}

    def open(self, session, grant):
        """Create the session, or load it. Run nothing yet."""
        self.agents[session] = TinyAgent(os.path.join(self.data_dir, session + ".json"), grant, self.model_url, run_tool)

    def recover(self, session):
        """Make the runtime's call that goes on with unfinished work, if it has one. Do not wait for the work."""

    def send(self, sent):
        """Return when the runtime acknowledges the input. Do not wait for the turn."""
        is_taken = self.agents[sent["session"]].submit(sent["text"], sent["kind"] == "steer")
        return {"status": "accepted"} if is_taken else {"status": "rejected", "reason": "busy"}

    def idle(self, session):
        """Return when no turn runs."""
        self.agents[session].idle.wait()


# The rest speaks steerproof's line protocol, and needs no change.

protocol, sys.stdout = sys.stdout, sys.stderr  # What the runtime prints must not get between the protocol's lines.
speaking, answers, numbers = threading.Lock(), {}, itertools.count()


def say(**line):
    with speaking:
        protocol.write(json.dumps(line) + "\n")
        protocol.flush()


def run_tool(call_id, name, args):
    """Call this from each of the runtime's tools, in any thread but the main one. It returns the tool's result."""
    number = next(numbers)
    answers[number] = queue.Queue()
    say(type="tool", id=number, effect={"call": {"id": call_id, "name": name, "args": args}})
    return answers[number].get()["text"]


def settle(adapter, line):
    adapter.idle(line["session"])
    say(type="settled", id=line["id"])


def die(failure):
    traceback.print_exception(failure.exc_type, failure.exc_value, failure.exc_traceback)
    os._exit(1)


threading.excepthook = die
for text in sys.stdin:
    line = json.loads(text)
    kind = line["type"]
    if kind == "describe":
        say(type="description", **DESCRIPTION)
    elif kind == "start":
        adapter = Adapter(line["dataDir"], line["modelUrl"])
    elif kind == "open":
        adapter.open(line["session"], line["grant"])
    elif kind == "recover":
        adapter.recover(line["session"])
    elif kind == "send":
        try:
            say(type="receipt", call=line["call"], receipt=adapter.send(line["input"]))
        except Exception as error:
            say(type="error", call=line["call"], message=str(error), stack=traceback.format_exc())
    elif kind == "settle":
        threading.Thread(target=settle, args=(adapter, line), daemon=True).start()
    elif kind == "answer":
        answers[line["id"]].put(line["answer"])
