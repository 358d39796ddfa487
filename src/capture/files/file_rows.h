// What is done with a file's rows, whether it was found in a place or pushed.
#pragma once

#include <string>

#include "capture/files/file_columns.h"
#include "model/feed_store.h"

namespace tidemark {

/// `held` are the feed's columns so far.
FileInput input_for(const FileFeedSpec& spec, const std::string& name, LocalFile file,
                    const Columns& held);

/// The fields that the feed declares. None unless they include its key.
Columns declared_fields(const FileFeedSpec& spec);

/// Names the columns of `rows` after `columns`, and one beyond those as kChangeField.
Stream renamed(Stream rows, const Columns& columns);

/// Whether `deleted_when` reads the field that is no column, which the store never sees.
bool judges_changes(const FileFeedSpec& spec);
/// The rules for the feed's store.
ChangeRules rules_of(const FileFeedSpec& spec);
/// Whether a row is a delete, for a reason that the store cannot see.
std::string is_gone(Work& work, const FileFeedSpec& spec, const Columns& columns);

/// Adds a file's rejects to the list. Returns them, with the columns of the feed's key.
Temp list_rejects(Work& work, Rejects& rejects, const std::string& file);

}  // namespace tidemark
