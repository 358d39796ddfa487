// One entry of the project file becomes one step, checked by itself.
#pragma once

#include "project/project.h"
#include "project/yaml.h"

namespace tidemark {

using grammar::Choice;
using grammar::Part;

Step read_feed(const Yaml& entry);
Step read_table(const Yaml& entry);
Step read_dimension(const Yaml& entry);
Step read_fact(const Yaml& entry);
Step read_rollup(const Yaml& entry);
Step read_file_feed(const Yaml& entry);
Step read_push_feed(const Yaml& entry);
Step read_export(const Yaml& entry);

/// The jobs and the mail server, once the steps are linked.
std::shared_ptr<const Automation> read_automation(const Yaml& root, const Project& project);

// Parts that several kinds of entry have.
Zone read_zone(const Yaml& owner, const Zone& fallback);
/// Reads `from`, or `source` and `query`.
void read_origin(const Yaml& entry, FeedSpec& feed);
ChangeRules read_rules(const Yaml& entry);
RejectLimit read_reject_limit(const Yaml& entry);

}  // namespace tidemark
