// What the templates show. Something absent is null there, since an empty text would count as true.
#pragma once

#include <string>

#include "serve/json.h"
#include "serve/situation.h"

namespace tidemark::serve {

Json overview(const Situation& situation);

/// `findings` are of an inspection, which has asked for the history of `key` if there is one.
Json step_view(const Situation& situation, const Step& step, const Names& key,
               const Findings& findings);

std::string step_link(const std::string& name);

// Parts of those.

/// Charts and a list of WarehouseSurvey::runs. Null if there are none.
Json runs_view(const Report& runs, const Zone& zone);
/// The timeline of a history(), latest first.
Json history_view(const Report& history, const Step& step, const Zone& zone);

inline Json if_any(const std::string& text) { return text.empty() ? Json{} : Json(text); }

}  // namespace tidemark::serve
