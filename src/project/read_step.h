// One entry of the project file becomes one step, checked by itself.
#pragma once

#include "project/project.h"
#include "project/yaml.h"

namespace tidemark {

Step read_feed(const Yaml& entry);
Step read_table(const Yaml& entry);
Step read_dimension(const Yaml& entry);
Step read_fact(const Yaml& entry);
Step read_rollup(const Yaml& entry);
Step read_file_feed(const Yaml& entry);
Step read_export(const Yaml& entry);

// Parts that several kinds of entry have.
Names rule_keys();
ChangeRules read_rules(const Yaml& entry);
RejectLimit read_reject_limit(const Yaml& entry);

}  // namespace tidemark
