#pragma once

#include "sources/source.h"

namespace tidemark::sqlite {

std::unique_ptr<Source> connect(const SourceSpec& spec, Purpose purpose);

}  // namespace tidemark::sqlite
