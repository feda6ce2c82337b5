"""A small agent runtime that speaks steerproof's line protocol: steerproof check --exec "python3 agent.py"."""

import json
import os
import sys

DESCRIPTION = {
    "type": "description",
    "name": "python-example",
    "version": "1.0",
    "traits": {
        "kinds": ["prompt", "steer"], "steer": "live", "ids": False, "offers": False,
        "interrupts": False, "resumes": True, "shows": ["client", "model", "tool"],
    },
    "claims": [{"rule": "core"}, {"rule": "accepted-is-not-lost"}],
    # This program waits for nothing but the engine, so it can answer each "settle" at once.
    "lockstep": True,
}
waiting = {}


def say(**line):
    print(json.dumps(line), flush=True)


def ask(then, **line):
    number = len(waiting)
    waiting[number] = then
    say(id=number, **line)


class Session:
    def __init__(self, name, grant, folder):
        self.name, self.grant, self.busy = name, grant, False
        self.path = os.path.join(folder, name + ".json")
        self.state = {"messages": [], "inbox": []}
        if os.path.exists(self.path):
            with open(self.path) as file:
                self.state = json.load(file)

    def save(self):
        with open(self.path + ".new", "w") as file:
            json.dump(self.state, file)
        os.replace(self.path + ".new", self.path)

    def send(self, call, sent):
        if self.busy and sent["kind"] == "prompt":
            return say(type="receipt", call=call, receipt={"status": "rejected", "reason": "busy"})
        self.state["inbox"].append({"role": "user", "text": sent["text"]})
        self.save()  # before the receipt, so that no crash can lose what was accepted
        say(type="receipt", call=call, receipt={"status": "accepted"})
        if not self.busy:
            self.step()

    def step(self, *news):
        messages, grant = self.state["messages"], self.grant
        messages.extend(news)
        answered = {message.get("callId") for message in messages}
        calls = [call for message in messages for call in message.get("calls", []) if call["id"] not in answered]
        if not calls:
            messages.extend(self.state["inbox"])
            self.state["inbox"] = []
        self.save()
        self.busy = bool(calls or (messages and messages[-1]["role"] != "assistant"))
        if calls:
            def done(result):
                self.step({"role": "tool", "callId": calls[0]["id"], "text": result["text"]})
            if calls[0]["name"] in grant["tools"]:
                ask(done, type="tool", session=self.name, effect={"call": calls[0]})
            else:
                done({"text": "not allowed"})
        elif self.busy:
            request = {"model": grant["model"], "system": grant["role"], "tools": grant["tools"], "messages": messages}
            ask(self.replied, type="model", session=self.name, request=request)

    def replied(self, reply):
        self.step({"role": "assistant", "text": reply.get("error", reply["text"]), "calls": reply["calls"]})


sessions = {}
for text in sys.stdin:
    line = json.loads(text)
    kind = line["type"]
    if kind == "describe":
        say(**DESCRIPTION)
    elif kind == "start":
        data_dir = line["dataDir"]
    elif kind == "open":
        sessions[line["session"]] = Session(line["session"], line["grant"], data_dir)
    elif kind == "recover":
        sessions[line["session"]].step()
    elif kind == "send":
        sessions[line["input"]["session"]].send(line["call"], line["input"])
    elif kind == "answer":
        waiting[line["id"]](line["answer"])
    elif kind == "settle":
        say(type="settled", id=line["id"])
