<%@ taglib prefix="spring" uri="http://www.springframework.org/tags" %>
[${items[0]}][<spring:escapeBody htmlEscape="true">${items[1]}</spring:escapeBody>]
