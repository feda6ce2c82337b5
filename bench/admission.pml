/* The actions of engine/prove/admission-model.ts. Promela has no recursion, so a move works through a stack of tasks. */

byte session, endPlace, askPlace, length;
bit committed, asked;
short standing[N];
byte state[N], kind[N], last[N], rank[N];
bit ignores[N];
byte place[N * 7]; /* input, rejected, applied, joined, settled, awaits logged, awaits durable */
byte move;

hidden byte task[128], what[128], who[128], answer[N];
hidden byte top, t, w, x, i, j, k, found, staged, replied;
hidden int row;

#define NOBODY 255
#define STEER_KIND 3
#define first(n, item) (place[(n) * 7 + (item)] == 1)
#define each(v) for (v : 0 .. N - 1)
#define WHEN(test, then) if :: (test) -> then :: else -> skip fi

#define T_SESSION 1
#define T_SESSION_ACT 2
#define T_INPUT 3
#define T_INPUT_ACT 4
#define T_END 5
#define T_ACK 6
#define T_OPEN 7
#define T_ASKED 8

inline push(a, b, c) { task[top] = a; what[top] = b; who[top] = c; top++ }
inline mark(n, m) { assert(!breaks[(m) * 512 + standing[n]]); standing[n] = advanced[(m) * 512 + standing[n]] }
inline stage(item) { place[x * 7 + item] = length + 1; staged = 1 }
inline fold(n, e) { state[n] = Inext[state[n] * I_EVENTS + e] }

inline unrank(n) {
  if
  :: rank[n] > 0 -> each(j) { WHEN(rank[j] > rank[n], rank[j]--) }; rank[n] = 0
  :: else -> skip
  fi
}

inline firstQueued(steersOnly) {
  found = NOBODY;
  each(i) {
    WHEN(rank[i] > 0 && is_queued[state[i]] && (!steersOnly || kind[i] == STEER_KIND) && (found == NOBODY || rank[i] < rank[found]), found = i)
  }
}

inline inputAction() {
  if
  :: w == IA_decide -> push(T_SESSION, SE_CHECK_MESSAGE, x)
  :: w == IA_logInput -> k = 1; each(i) { WHEN(rank[i] > 0, k++) }; rank[x] = k; stage(0)
  :: w == IA_logRejection -> stage(1)
  :: w == IA_logApplied -> stage(2)
  :: w == IA_logJoined -> stage(3)
  :: w == IA_logSettled -> stage(4)
  :: w == IA_awaitLogged -> stage(5)
  :: w == IA_awaitDurable -> stage(6)
  :: w == IA_ignoreWriteFailure -> ignores[x] = 1
  :: w == IA_answerError -> answer[x] = M_told_error
  :: w == IA_answer || w == IA_answerDuplicate -> answer[x] = (is_rejected[state[x]] -> M_told_rejected : M_told_accepted)
  :: else -> skip
  fi
}

inline sessionAction() {
  if
  :: w == SA_receive -> push(T_INPUT, (is_absent[state[x]] -> IE_ARRIVE : IE_RESEND), x)
  :: w == SA_route -> push(T_SESSION, (kind[x] == 1 -> SE_PROMPT : (kind[x] == 2 -> SE_FOLLOW_UP : SE_STEER)), x)
  :: w == SA_admit -> push(T_INPUT, IE_ADMIT, x)
  :: w == SA_steer -> push(T_INPUT, IE_STEER, x)
  :: w == SA_reject -> push(T_INPUT, IE_REJECT, x)
  :: w == SA_apply -> push(T_INPUT, IE_APPLY, x)
  :: w == SA_startNext ->
     firstQueued(1);
     WHEN(found == NOBODY, firstQueued(0));
     WHEN(found != NOBODY, push(T_SESSION, SE_START, found))
  :: w == SA_retry -> each(i) { WHEN(is_running[state[i]], push(T_INPUT, IE_APPLY, i)) }
  :: w == SA_step -> push(T_SESSION, SE_STEP, 0)
  :: w == SA_joinSteers -> each(i) { WHEN(kind[i] == STEER_KIND && is_queued[state[i]], push(T_INPUT, IE_JOIN, i)) }
  :: w == SA_askModel -> askPlace = length + 1; staged = 1
  :: w == SA_endTurn ->
     each(i) { WHEN(is_running[state[i]] || is_joined[state[i]], push(T_INPUT, IE_SETTLE, i)) };
     endPlace = length + 1; staged = 1
  :: w == SA_logReply -> replied = 1
  :: w == SA_failCallers -> each(i) { push(T_INPUT, IE_WRITE_FAILED, i) }
  :: w == SA_reopen -> push(T_OPEN, 0, 0)
  :: w == SA_foldLog ->
     each(i) {
       WHEN(last[i] > 0, fold(i, IE_RECOVER));
       WHEN(last[i] > 1, fold(i, (last[i] == 2 -> IE_REJECT : (last[i] == 3 -> IE_APPLY : (last[i] == 4 -> IE_JOIN : IE_SETTLE)))));
       WHEN(is_running[state[i]], session = Snext[(session * S_EVENTS + SE_START) * 4])
     }
  fi
}

inline acknowledge() {
  WHEN(endPlace == 1, push(T_SESSION, SE_SETTLED, 0));
  WHEN(askPlace == 1, push(T_ASKED, 0, 0));
  each(i) { WHEN(first(i, 6), push(T_INPUT, IE_DURABLE, i)) };
  each(i) { WHEN(first(i, 5), push(T_INPUT, IE_LOGGED, i)); WHEN(first(i, 1), ignores[i] = 0) };
  for (i : 0 .. N * 7 - 1) { WHEN(place[i] > 0, place[i]--) };
  WHEN(endPlace > 0, endPlace--);
  WHEN(askPlace > 0, askPlace--);
  length--; committed = 0
}

inline endStep() {
  length = length + staged; staged = 0; replied = 0; found = 0;
  each(i) {
    WHEN(!committed && first(i, 1), mark(i, M_rejection_started));
    WHEN(answer[i] > 0, mark(i, answer[i]); answer[i] = 0);
    found = found || first(i, 0) || first(i, 1) || first(i, 2) || first(i, 3) || first(i, 4)
  };
  WHEN(length > 0 && !found, push(T_END, 0, 0); push(T_ACK, 0, 0))
}

inline open() {
  session = 0; endPlace = 0; askPlace = 0; length = 0; committed = 0; asked = 0;
  for (i : 0 .. N * 7 - 1) { place[i] = 0 };
  each(i) { state[i] = 0; ignores[i] = 0; WHEN(last[i] == 0, unrank(i)) };
  push(T_SESSION, SE_RESUME, 0); push(T_SESSION, SE_ACQUIRED, 0)
}

inline commit() {
  committed = 1;
  each(i) {
    for (k : 0 .. 4) {
      if
      :: first(i, k) ->
         last[i] = k + 1;
         WHEN(k == 0 && !first(i, 1), mark(i, M_logged));
         WHEN(k == 1, mark(i, M_rejection_committed));
         WHEN(k == 2 || k == 3, mark(i, M_ran));
         WHEN(k > 0, unrank(i))
      :: else -> skip
      fi
    }
  }
}

inline begin() {
  if
  :: move == 1 -> commit()
  :: move == 2 -> push(T_ACK, 0, 0)
  :: move == 3 || move == 4 -> asked = 0; push(T_SESSION, (move == 3 -> SE_REPLY : SE_MODEL_ERROR), 0)
  :: move == 5 ->
     found = 0;
     each(i) { WHEN(first(i, 0) || first(i, 1), mark(i, M_write_failed)); found = found || (first(i, 1) && ignores[i]) };
     push((found -> T_ACK : T_SESSION), SE_WRITE_FAILED, 0)
  :: move == 6 -> each(i) { WHEN(kind[i] > 0, mark(i, M_crashed)) }; push(T_OPEN, 0, 0)
  :: else -> x = (move - 7) / 3; kind[x] = (move - 7) % 3 + 1; mark(x, M_called); push(T_SESSION, SE_CALL, x)
  fi
}

/* The bits of a standing that say that its sender waits, or holds a receipt. */
#define canSend(n, its) (n < N && (kind[n % N] == 0 || (kind[n % N] == its && (standing[n % N] & 7) == 0)))
#define SENDS(n) :: canSend(n, 1) -> move = 7 + 3 * n :: canSend(n, 2) -> move = 8 + 3 * n :: canSend(n, 3) -> move = 9 + 3 * n

active proctype host() {
  session = Snext[SE_ACQUIRED * 4];
  do
  :: atomic {
       if
       :: length > 0 && !committed -> move = 1
       :: length > 0 && committed -> move = 2
       :: asked -> move = 3
       :: asked -> move = 4
       :: length > 0 && !committed -> move = 5
       :: move = 6
       SENDS(0) SENDS(1) SENDS(2) SENDS(3) SENDS(4)
       fi;
       d_step {
         top = 0; push(T_END, 0, 0); begin();
         do
         :: top == 0 -> break
         :: else ->
            top--; t = task[top]; w = what[top]; x = who[top];
            if
            :: t == T_SESSION ->
               firstQueued(1);
               row = (session * S_EVENTS + w) * 4 + (found != NOBODY) * 2 + !replied;
               session = Snext[row];
               for (k : 1 .. 4) { WHEN(Sacts[row * 4 + 4 - k] > 0, push(T_SESSION_ACT, Sacts[row * 4 + 4 - k], x)) }
            :: t == T_INPUT ->
               row = state[x] * I_EVENTS + w;
               state[x] = Inext[row];
               for (k : 1 .. 4) { WHEN(Iacts[row * 4 + 4 - k] > 0, push(T_INPUT_ACT, Iacts[row * 4 + 4 - k], x)) }
            :: t == T_SESSION_ACT -> sessionAction()
            :: t == T_INPUT_ACT -> inputAction()
            :: t == T_END -> endStep()
            :: t == T_ACK -> acknowledge()
            :: t == T_OPEN -> open()
            :: t == T_ASKED -> asked = 1
            fi
         od;
         move = 0
       }
     }
  od
}
